// The corners of single instructions. Each snippet leaves its answer in one of the registers d, r, h and p.
#include "gpu_test.h"

#include <cstdint>

namespace {

struct Snippet {
    const char* code;
    std::uint64_t answer;
};

class Instructions : public GpuTest {
protected:
    static void expectAnswers(std::initializer_list<Snippet> snippets) {
        // A whole warp and a part of one take different routes through an instruction.
        constexpr unsigned threads = 33;
        const CUdeviceptr results = allocate(threads * sizeof(std::uint64_t));
        for (const auto& [code, answer] : snippets) {
            SCOPED_TRACE(code);
            const CUfunction function =
                kernelAround(std::string("mov.b64 d, 0; mov.b32 r, 0; mov.b16 h, 0; mov.pred p, 0;\n") + code + R"(
                    cvt.u64.u32 d1, r; cvt.u64.u16 d2, h; selp.b64 d3, 1, 0, p;
                    or.b64 d, d, d1; or.b64 d, d, d2; or.b64 d, d, d3;
                    mov.u32 r, %tid.x; mad.wide.u32 d1, r, 8, argument; st.u64 [d1], d;)");
            EXPECT_OK(launch(function, {1, threads}, results));
            EXPECT_EQ(download<std::uint64_t>(results, threads), std::vector(threads, answer));
        }
    }
};

TEST_F(Instructions, IntegerArithmetic) {
    expectAnswers({
        {"add.sat.s32 r, 0x7fffffff, 1;", 0x7fffffff},
        {"sub.sat.s32 r, -2147483647, 5;", 0x80000000},
        {"mul.hi.s32 r, -2, 3;", 0xffffffff},
        {"mul.hi.u64 d, -1, -1;", 0xfffffffffffffffe},
        {"mul.wide.s16 r, -300, 300;", 0xfffea070},
        {"mad.wide.u32 d, 0xffffffff, 2, 3;", 0x200000001},
        {"mul24.lo.s32 r, 0x7fffffff, 5;", 0xfffffffb},
        {"mul24.hi.u32 r, 0xffffff, 0xffffff;", 0xfffffe00},
        {"div.s32 r, -7, 2;", 0xfffffffd},
        {"rem.s64 d, -7, 2;", 0xffffffffffffffff},
        {"div.u16 h, 0xfff0, 16;", 0xfff},
        {"abs.s32 r, 0x80000000;", 0x80000000},
        {"min.u32 r, -1, 5;", 5},
        {"max.relu.s32 r, -1, -5;", 0},
        {"sad.s32 r, -3, 4, 100;", 107},
        {"mov.b32 r1, 0x01ff0203; mov.b32 r2, 0x0a800a0a; dp4a.s32.u32 r, r1, r2, 1000;", 932},
        {"mov.b32 r1, 0xffff0002; mov.b32 r2, 0x05070000; dp2a.hi.s32.s32 r, r1, r2, 0;", 9},
        {"mov.b32 r1, 0x0001ffff; add.s16x2 r, r1, r1;", 0x0002fffe},
    });
}

TEST_F(Instructions, CarryChains) {
    expectAnswers({
        {"add.cc.u32 r1, -1, 1; addc.cc.u32 r2, -1, 0; addc.u32 r, 5, 0;", 6},
        {"add.cc.u64 d1, 1, 1; addc.u64 d, 5, 0;", 5},
        {"sub.cc.s64 d1, 0, 1; subc.cc.s64 d2, 0, 0; subc.s64 d, 5, 0;", 4},
        {"sub.cc.u32 r1, 2, 1; addc.u32 r, 0, 0;", 1},
        {"mad.lo.cc.u32 r1, -1, -1, -1; madc.hi.u32 r, -1, -1, 0;", 0xffffffff},
    });
}

TEST_F(Instructions, Bits) {
    expectAnswers({
        {"shl.b32 r, 1, 32;", 0},
        {"shr.s32 r, -8, 100;", 0xffffffff},
        {"shr.u64 d, -8, 64;", 0},
        {"shr.s16 h, 0x8000, 4;", 0xf800},
        {"shf.l.wrap.b32 r, 0x80000000, 1, 33;", 3},
        {"shf.r.clamp.b32 r, 5, 7, 40;", 7},
        {"bfe.s32 r, 0xa50, 8, 4;", 0xfffffffa},
        {"bfe.s32 r, 0x80000000, 28, 8;", 0xfffffff8},
        {"bfe.u64 d, -1, 60, 8;", 15},
        {"bfe.s32 r, -1, 3, 0;", 0},
        {"bfi.b32 r, 0xab, 0x11111111, 28, 8;", 0xb1111111},
        {"bmsk.clamp.b32 r, 28, 100;", 0xf0000000},
        {"szext.wrap.s32 r, 0x180, 40;", 0xffffff80},
        {"prmt.b32 r, 0x33221180, 0x77665544, 0x8247;", 0xff224477},
        {"prmt.b32.f4e r, 0x33221100, 0x77665544, 3;", 0x66554433},
        {"prmt.b32.b4e r, 0x33221100, 0x77665544, 1;", 0x66770011},
        {"lop3.b32 r, 0xff00, 0xf0f0, 0xcccc, 0xca;", 0xf0cc},
        {"popc.b64 r, -1;", 64},
        {"clz.b32 r, 0;", 32},
        {"brev.b32 r, 6;", 0x60000000},
        {"bfind.s32 r, -17;", 4},
        {"bfind.shiftamt.u64 r, 1;", 63},
        {"bfind.u32 r, 0;", 0xffffffff},
        {"fns.b32 r, 0xaaaaaaaa, 3, 2;", 5},
        {"cnot.b32 r, 0;", 1},
        {"mov.b32 r1, -1; mov.b32 r2, 2; mov.b64 d, {r1, r2};", 0x2ffffffff},
        {"mov.b64 d1, 0x4444333322221111; mov.b64 {h1, h2, h, h3}, d1;", 0x3333},
    });
}

TEST_F(Instructions, RoundingAndFlushing) {
    expectAnswers({
        {"div.rn.f32 r, 1.0, 3.0;", 0x3eaaaaab},
        {"div.rz.f32 r, 1.0, 3.0;", 0x3eaaaaaa},
        {"div.rm.f64 d, -1.0, 3.0;", 0xbfd5555555555556},
        {"add.rp.f32 r, 1.0, 0f00000001;", 0x3f800001},
        {"add.rp.ftz.f32 r, 1.0, 0f00000001;", 0x3f800000},
        {"mul.ftz.f32 r, 0f80800000, 0.5;", 0x80000000},
        {"fma.rn.f32 r, 0f3f800001, 0f3f800001, 0fbf800002;", 0x28800000},
        {"fma.rp.f32 r, 0f3f800001, 0f3f800001, 0.0;", 0x3f800003},
        {"sqrt.rp.f32 r, 2.0;", 0x3fb504f4},
        {"add.sat.f32 r, 0.75, 0.5;", 0x3f800000},
        {"add.sat.f32 r, 0f7fc00000, 0.5;", 0},
        {"rcp.approx.ftz.f64 d, 0d4000000000000001;", 0x3fe0000000000000},
        {"ex2.approx.ftz.f32 r, -130.0;", 0},
    });
}

TEST_F(Instructions, NansAndZeros) {
    expectAnswers({
        {"min.f32 r, 0f7fc00000, 2.0;", 0x40000000},
        {"max.NaN.f32 r, 2.0, 0f7fc00000;", 0x7fffffff},
        {"min.f64 d, 0d0000000000000000, 0d8000000000000000;", 0x8000000000000000},
        {"max.f32 r, 0f80000000, 0f00000000;", 0},
        {"copysign.f32 r, -1.0, 2.0;", 0xc0000000},
        {"setp.ne.f32 p, 0f7fc00000, 1.0;", 0},
        {"setp.neu.f32 p, 0f7fc00000, 1.0;", 1},
        {"setp.geu.f64 p, 1.0, 2.0;", 0},
        {"setp.eq.ftz.f32 p, 0f00000001, 0.0;", 1},
        {"testp.subnormal.f32 p, 0f00000001;", 1},
    });
}

TEST_F(Instructions, Predicates) {
    expectAnswers({
        {"setp.lo.u32 p, -1, 1;", 0},
        {"mov.pred p1, 0; setp.lt.and.s16 p2|p, 1, -1, !p1;", 1},
        {"set.gt.f32.s32 r, 2, 1;", 0x3f800000},
        {"set.gt.u32.f32 r, 2.0, 1.0;", 0xffffffff},
        {"slct.s32.s32 r, 4, 5, -1;", 5},
        {"not.pred p1, p; @p1 add.s32 r, r, 1; @!p1 add.s32 r, r, 2;", 1},
        {"mov.u32 r1, 1; table: .branchtargets one, two; brx.idx r1, table; one: add.s32 r, r, 1; two: add.s32 r, r, "
         "2;",
         2},
    });
}

TEST_F(Instructions, Conversions) {
    expectAnswers({
        {"cvt.rzi.s32.f32 r, 0f7f000000;", 0x7fffffff},
        {"cvt.rzi.u32.f32 r, -5.0;", 0},
        {"cvt.rzi.u64.f64 d, 0d43f0000000000000;", 0xffffffffffffffff},
        {"cvt.rzi.s32.f32 r, 0f7fc00000;", 0},
        {"cvt.rzi.s32.f64 r, 0d7ff8000000000000;", 0x80000000},
        {"cvt.rzi.s64.f32 d, 0f7fc00000;", 0x8000000000000000},
        {"cvt.rni.s32.f32 r, 2.5;", 2},
        {"cvt.rmi.f32.f32 r, -0.5;", 0xbf800000},
        {"cvt.rz.f32.u64 r, -1;", 0x5f7fffff},
        {"cvt.rn.f32.u64 r, -1;", 0x5f800000},
        {"cvt.rm.f64.u64 d, 0;", 0},
        {"cvt.rp.f32.f64 r, 0d3ff0000000000001;", 0x3f800001},
        {"mov.b32 r1, 0x180; cvt.s32.s8 r, r1;", 0xffffff80},
        {"cvt.u64.s32 d, -1;", 0xffffffffffffffff},
        {"cvt.sat.u8.s32 r, 300;", 255},
        {"cvt.sat.s16.s64 h, -40000;", 0x8000},
    });
}

TEST_F(Instructions, SixteenBitFloats) {
    expectAnswers({
        {"cvt.rn.f16.f32 h, 65519.0;", 0x7bff},
        {"cvt.rn.f16.f32 h, 65520.0;", 0x7c00},
        {"cvt.rz.f16.f32 h, 1000000.0;", 0x7bff},
        {"cvt.rn.f16.f32 h, 0f33400000;", 1},
        {"cvt.rn.f16.f32 h, 0f80000000;", 0x8000},
        {"cvt.rn.f16.f64 h, 0d3ff0020000000001;", 0x3c01},
        {"cvt.rn.bf16.f32 h, 0f3f818000;", 0x3f82},
        {"mov.b16 h1, 0x8001; cvt.f32.f16 r, h1;", 0xb3800000},
        {"mov.b16 h1, 0x4200; fma.rn.f16 h, h1, h1, h1;", 0x4a00},
        {"cvt.rn.f16x2.f32 r1, 3.0, 1.0; add.f16x2 r, r1, r1;", 0x46004000},
    });
}

TEST_F(Instructions, StackAllocation) {
    expectAnswers({
        {"alloca.u64 d1, 20, 16; st.local.u32 [d1+16], 7; stacksave.u64 d2; alloca.u64 d3, 4; st.local.u32 [d3], 8;"
         "stackrestore.u64 d2; ld.local.u32 r, [d1+16];",
         7},
    });
}

TEST_F(Instructions, Atomics) {
    expectAnswers({
        {".shared .b32 cell[33]; mov.u32 r1, %tid.x; mov.u32 r2, cell; mad.lo.u32 r1, r1, 4, r2; st.shared.u32 [r1], 5;"
         "atom.shared.inc.u32 r2, [r1], 5; red.shared.dec.u32 [r1], 9; atom.acq_rel.cta.shared.cas.b32 r2, [r1], 9, -4;"
         "atom.shared.max.s32 r2, [r1], 3; atom.shared.xor.b32 r2, [r1], 6; ld.volatile.shared.u32 r, [r1];",
         5},
    });
}

} // namespace
