#version 450
uniform sampler2D t;
in vec2 uv;
out vec4 colour[2];

void main() {
  colour[0] = textureOffset(t, uv, ivec2(1, -1)) + textureGather(t, uv);
  if (colour[0].a < dFdx(uv.x)) discard;
  colour[1] = texelFetch(t, textureSize(t, 0) - ivec2(gl_FragCoord.xy), 0);
}
