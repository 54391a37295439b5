kiln_component(simd ir passes)
