kiln_component(clr support)
