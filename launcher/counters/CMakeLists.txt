launcher_component(counters symbols ${PFM_LIBRARY})
