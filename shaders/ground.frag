#version 330 core

in vec3 worldPosition;

uniform vec4 groundColour;
uniform vec4 skyColour;
uniform float spacing;  // of the grid, in metres
uniform vec3 centre;    // of the disc that fades into the sky
uniform float radius;
uniform float light;    // 1 in the open, less in a shadow

out vec4 fragment;

void main() {
  vec2 cell = worldPosition.xz / spacing;
  vec2 perPixel = fwidth(cell);
  // Lines are one pixel wide, and fade out where they would crowd together.
  vec2 lines = (1.0 - min(abs(fract(cell + 0.5) - 0.5) / perPixel, 1.0)) * max(1.0 - 4.0 * perPixel, 0.0);
  vec3 ground = groundColour.rgb * light * (1.0 - 0.2 * max(lines.x, lines.y));
  vec2 offset = (worldPosition.xz - centre.xz) / radius;
  fragment = vec4(mix(ground, skyColour.rgb, smoothstep(0.05, 1.0, dot(offset, offset))), 1.0);
}
