import { setTimeout } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Rejects if `signal` aborts first. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** A signal that aborts after `ms`, for giving up on something that hangs. */
  timeout(ms: number): AbortSignal;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }),
  timeout: (ms) => AbortSignal.timeout(Math.max(0, Math.ceil(ms))),
};

export const isoTime = (time: number): string => new Date(time).toISOString();

/** In whole seconds, as Graph's stamps are. */
export const isoSeconds = (time: number): string => isoTime(time).replace(/\.\d+/, '');

/**
 * Whether a wait of `length` that ends at `until` is still on. An end that is much too far ahead means that the
 * clock was set back, and counts as over.
 */
export const isWaiting = (until: number | null | undefined, length: number, now: number): boolean =>
  !!until && until > now && until - now <= 2 * length;
