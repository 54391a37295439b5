kiln_component(heap support)
