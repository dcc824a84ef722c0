#version 450
layout(binding=0) uniform sampler2D t;
layout(binding=1) uniform sampler2DShadow s;
layout(binding=2) uniform sampler2DArray a;
layout(location=0) in vec2 uv;
layout(location=0) out vec4 colour;
void main() {
  vec4 c = textureLod(t, uv, 1.5) + textureGrad(t, uv, dFdx(uv), dFdyFine(uv)) + texture(t, uv, 1.0);
  c.x += texture(s, vec3(uv, 0.5)) + textureQueryLod(t, uv).x + float(textureQueryLevels(t));
  c += textureGather(s, uv, 0.25) + textureGatherOffset(t, uv, ivec2(1, -2), 2) + texelFetch(a, ivec3(uv, 1), 2);
  for (int i = 0; i < textureSize(t, 1).x; ++i) {
    if (c.y > 3) continue;
    switch (i) { case 1: c.z += 1; case 2: c.w *= 2; break; default: if (c.x < 0) discard; }
  }
  colour = c * inverse(mat4(c, c.yzwx, c.zwxy, c.wxyz));
}
