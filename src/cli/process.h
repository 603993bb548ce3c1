/* Settings of the whole process. */
#pragma once

/* Call first in main. */
void process_set_up(void);
