#version 330 core

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

uniform mat4 viewProjection;
uniform mat4 placement;

out vec3 worldPosition;
out vec3 worldNormal;

void main() {
  vec4 world = placement * vec4(position, 1.0);
  worldPosition = world.xyz;
  // Meshes are stretched only along or across their faces, so normals need no inverse matrix.
  worldNormal = mat3(placement) * normal;
  gl_Position = viewProjection * world;
}
