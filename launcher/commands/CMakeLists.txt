launcher_component(commands ranks report page bench tlb split_lock heap)
