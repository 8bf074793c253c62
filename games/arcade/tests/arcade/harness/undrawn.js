// Filling triangles in software starves everything else, so a page's draw calls are dropped but for screenshots.
{
  const getContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (kind) {
    const context = getContext.call(this, kind, { antialias: false });
    const instancing = context?.getExtension?.("ANGLE_instanced_arrays");
    if (instancing) {
      const draw = instancing.drawElementsInstancedANGLE.bind(instancing);
      instancing.drawElementsInstancedANGLE = (...args) => window.isDrawn && draw(...args);
    }
    return context;
  };
}
