/* The link to a card, as the kernel describes it. */
#ifndef HOIST_BACKEND_PCI_H
#define HOIST_BACKEND_PCI_H

/* Bytes a second, one way. `bus_id`, such as 0000:3B:00.0, is put in lower case; it may be empty.
 */
double pci_link_bytes(char *bus_id);

#endif
