/* The surroundings of the fragment in docs/boards.md, with an export of walk.art. */
#include <stdio.h>

#include "pyart_model.h"

int main(void) {
    const float sample[PYART_MODEL_INPUTS] = {2, 2, 2};
#include "fragment.inc"
    puts(label);
    return 0;
}
