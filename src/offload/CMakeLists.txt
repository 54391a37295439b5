kiln_component(offload gpu heap support)
