kiln_component(support)
