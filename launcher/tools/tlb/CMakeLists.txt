launcher_component(tlb counters)
