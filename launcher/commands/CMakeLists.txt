launcher_component(commands local_run report page bench tlb split_lock heap)
