launcher_component(tlb counters bench)
