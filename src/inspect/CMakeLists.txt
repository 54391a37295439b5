kiln_component(inspect import simd)
