// Both stages of all the programs of a scene. Colours are sRGB, and light adds up as their squares.
precision highp float;

uniform mat4 CAMERA, SUN_CAMERA, MODEL;
uniform vec4 values[9];
#define EYE values[0]
#define SUN values[1]
#define SUNLIGHT values[2].rgb
#define SHADE values[3].rgb
#define ZENITH values[4].rgb
#define HORIZON values[5].rgb
#define COLOR values[6]
#define GLOW values[7].rgb
#define GLOSS values[8].x
#define CUTOFF values[8].y
#define IS_LIT values[8].z
#define HAS_ALPHA values[8].w

varying vec3 sight;
varying vec3 outward;
varying vec3 from_sun;
varying vec2 on_skin;
varying vec4 tint;

#ifdef VERTEX
attribute vec3 position;
attribute vec3 normal;
attribute vec2 uv;
attribute vec4 color;

void main() {
#ifdef SKY
    sight = (MODEL * vec4(position, 0.0)).xyz;
    gl_Position = vec4(position.xy, 0.999999, 1.0);
#else
    vec4 at = MODEL * vec4(position, 1.0);
    sight = at.xyz - EYE.xyz;
    outward = normalize((MODEL * vec4(normal, 0.0)).xyz);
    // Looked up a little off the surface, which would else shade itself.
    vec3 lift = (outward * sign(dot(outward, SUN.xyz)) * 2.0 + SUN.xyz) * SUN.w;
    from_sun = (SUN_CAMERA * vec4(at.xyz + lift, 1.0)).xyz * 0.5 + 0.5;
    on_skin = uv;
    tint = color / 255.0;
    gl_Position = CAMERA * at;
#endif
}
#else
uniform sampler2D skin;
uniform highp sampler2D shadows;

vec3 sky(vec3 way) {
    float low = 1.0 - max(way.z, 0.0);
    low *= low;
    return mix(ZENITH, HORIZON, low * low);
}

float is_sunny(vec2 pixel) {
    return step(from_sun.z, texture2D(shadows, (pixel + 0.5) / PIXELS).r);
}

float sunshine() {
    vec2 apart = abs(from_sun.xy - 0.5);
    float beyond = max(smoothstep(0.4, 0.5, max(apart.x, apart.y)), step(1.0, from_sun.z));
    if (SUN.w == 0.0 || beyond == 1.0) return 1.0;
    vec2 at = from_sun.xy * PIXELS - 0.5, pixel = floor(at), share = at - pixel;
    float below = mix(is_sunny(pixel), is_sunny(pixel + vec2(1.0, 0.0)), share.x);
    float above = mix(is_sunny(pixel + vec2(0.0, 1.0)), is_sunny(pixel + 1.0), share.x);
    return max(mix(below, above, share.y), beyond);
}

void main() {
    vec3 way = normalize(sight);
#ifdef SKY
    float sunward = max(dot(way, SUN.xyz), 0.0);
    float glare = 0.35 * pow(sunward, 24.0) * smoothstep(0.0, 0.2, way.z) + smoothstep(0.9990, 0.9994, sunward);
    gl_FragColor = vec4(sky(way) + SUNLIGHT * glare, 1.0);
#else
    vec4 base = texture2D(skin, on_skin) * tint;
    base = vec4(base.rgb, mix(1.0, base.a, HAS_ALPHA)) * COLOR;
#ifndef SOLID
    if (base.a < max(CUTOFF, 0.004)) discard;
#endif
#ifdef SHADOW
    gl_FragColor = base;
#else
    vec3 normal = normalize(gl_FrontFacing ? outward : -outward);
    float facing = max(dot(normal, SUN.xyz), 0.0), sunny = sunshine();
    vec3 light = SHADE * SHADE * (0.85 + 0.25 * normal.z) + SUNLIGHT * SUNLIGHT * facing * sunny;
    vec3 lit = base.rgb * sqrt(light);
    if (GLOSS > 0.0) {
        vec3 mirrored = reflect(way, normal);
        float grazing = 1.0 - abs(dot(way, normal));
        lit = mix(lit, sky(mirrored), GLOSS * GLOSS * (0.06 + 0.5 * grazing * grazing * grazing));
        lit += SUNLIGHT * GLOSS * 0.5 * sunny * pow(max(dot(mirrored, SUN.xyz), 0.0), 4.0 + 60.0 * GLOSS);
    }
    float far = min(length(sight) * EYE.w, 1.0);
    gl_FragColor = vec4(mix(mix(base.rgb, lit, IS_LIT) + GLOW, sky(way), far * (1.0 + far * (1.0 - far))), base.a);
#endif
#endif
}
#endif
