#version 330 core

in vec3 worldNormal;

uniform vec4 colour;
uniform vec3 toLight;

out vec4 fragment;

void main() {
  vec3 normal = normalize(worldNormal);
  float sky = 0.58 + 0.12 * normal.y + 0.12 * normal.z;
  float sun = 0.45 * max(dot(normal, toLight), 0.0);
  float gloss = 0.22 * pow(max(dot(normal, normalize(toLight + vec3(0.0, 0.2, 1.0))), 0.0), 24.0);
  fragment = vec4(colour.rgb * (sky + sun) + gloss, colour.a);
}
