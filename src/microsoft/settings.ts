import type { Clock } from '../core/clock.ts';
import type { Msal } from './msal.ts';

export interface EntraSettings {
  clientId: string;
  authority: string;
  readOnly: boolean;
  clock: Clock;
}

/** Loads MSAL, which a server that answers from its mirror may never need. */
export async function openMsal(settings: EntraSettings, authority: string, cache?: string): Promise<Msal> {
  const msal = await import('./msal.ts');
  return new msal.Msal({ clientId: settings.clientId, clock: settings.clock, authority, cache });
}
