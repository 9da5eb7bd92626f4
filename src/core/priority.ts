import { AsyncLocalStorage } from 'node:async_hooks';

const priority = new AsyncLocalStorage<boolean>();

/** The OneNote requests of work with priority go first, and may spend the reserve of the quota. */
export const withPriority = <T>(granted: boolean, work: () => T): T => priority.run(granted, work);

export const hasPriority = (): boolean => priority.getStore() ?? false;
