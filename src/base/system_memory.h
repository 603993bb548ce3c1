/* How much more memory Linux will let this process use. It grants more than that, and kills the
 * process later, so malloc alone cannot tell. */
#pragma once

/* The least that the machine and each control group around the process have left: a container's,
 * Slurm's or systemd's. Infinite if none says. `root` goes before /proc and /sys; "" but in tests.
 */
double system_memory_available(const char *root);
