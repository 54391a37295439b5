kiln_component(gpu ir passes support)
