kiln_component(offload gpu heap shader support)
