kiln_component(offload device gpu heap shader support)
