/* Gives the unused pages of the heap and of the slabs back to the system. */
#pragma once

/* Call it from the thread that freed the most: what malloc keeps at hand for another thread stays. */
void heap_trim(void);
