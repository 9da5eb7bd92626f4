import type { Clock } from '../core/clock.ts';
import { openCloudStore } from './cloud.ts';
import { openLocalStore } from './local.ts';
import type { Store, StoreSettings } from './store.ts';

/** `clock` is the one that deadlines are set on: a call to Google gives up when the deadline passes. */
export async function openStore(settings: StoreSettings, clock: Clock): Promise<Store> {
  return settings.kind === 'local' ? openLocalStore(settings) : openCloudStore(settings, clock);
}
