target_sources(${target} PRIVATE support/exchange.c support/onecloud/cloudpods.c support/onecloud/stores.c)
