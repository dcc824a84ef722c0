-D N=4
#line 1 "entry_points.hlsl"
#pragma pack_matrix(row_major)
cbuffer Settings : register(b0) { float4 scale : packoffset(c0); row_major float2x2 turn; };
struct Pixel { float4 place : SV_Position; nointerpolation uint id : TEXCOORD0; };
Texture2D<float4> image : register(t0);
SamplerState smooth { Filter = MIN_MAG_MIP_LINEAR; AddressU = Wrap; };
sampler2D old;
RWByteAddressBuffer bytes;
groupshared float shared_sums[64];
[numthreads(64, 1, 1)] void add(uint3 id : SV_DispatchThreadID) { [unroll(4)] for (int i = 0; i < 4; ++i) bytes.Store(i, 1.5l); }
float4 shade(Pixel p) : SV_Target { return image.Sample(smooth, p.place.xy) + tex2D(old, .5f); }
float4 corner(float4 p : POSITION) : SV_Position { return p; }
technique11 All { pass First { SetPixelShader(CompileShader(ps_5_0, shade())); } }
