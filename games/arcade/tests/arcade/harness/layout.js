// What is wrong with the page's layout: parts that are cut off, that overlap, or whose text is too small.
(() => {
  const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.querySelector("main > .card:not([hidden])") ?? document.body;
  const isSeen = (it) => it.checkVisibility({ visibilityProperty: true }) && it.getBoundingClientRect().width > 1;
  const parts = [...top.querySelectorAll("button, a, input, canvas, h1, h2, h3, p, summary, th, #stick, #buttons b, nav span")].filter(isSeen);
  const name = (it) => it.id || it.textContent.slice(0, 20) || it.tagName;
  const scrolls = (it) => it && (it.scrollHeight > it.clientHeight && /auto/.test(getComputedStyle(it).overflowY) || scrolls(it.parentElement));
  const faults = [];
  for (const [index, part] of parts.entries()) {
    const box = part.getBoundingClientRect();
    const isBelow = window.glcanvas && !scrolls(part) && (box.top < 0 || box.bottom > innerHeight + 1);
    if (box.left < 0 || box.right > screen.width + 1 || isBelow) faults.push(`${name(part)} is cut off`);
    if (part.matches("h1, h2, h3, button") && part.scrollWidth > part.clientWidth + 1 && !part.matches(".clip")) faults.push(`${name(part)} runs out of its box`);
    if (parseFloat(getComputedStyle(part).fontSize) < 12) faults.push(`${name(part)} is too small`);
    for (const other of parts.slice(index + 1).filter((it) => !part.contains(it))) {
      const [a, b] = [box, other.getBoundingClientRect()];
      const [across, down] = [Math.min(a.right, b.right) - Math.max(a.left, b.left), Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)];
      if (across > 1 && down > 1 && scrolls(part) === scrolls(other)) faults.push(`${name(part)} overlaps ${name(other)}`);
    }
  }
  return faults;
})()
