kiln_component(simd ir)
