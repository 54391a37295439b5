kiln_component(heap system)
