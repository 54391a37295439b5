kiln_component(shader gpu ir passes support)
