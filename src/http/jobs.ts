import { Router, type RequestHandler } from 'express';
import type { App } from '../app.ts';
import type { HttpSettings } from '../config.ts';
import { SECOND } from '../core/clock.ts';
import { withDeadline } from '../core/deadline.ts';
import { isFailure, type Failure } from '../core/failure.ts';
import { AuthFailure } from '../microsoft/failures.ts';
import { requireSecret } from './guards.ts';

/** Leaves a run time to store its work and report within 240 s. */
const JOB_DEADLINE = 230 * SECOND;

const syncModes = {
  '/sync': 'due',
  '/sync/sweep': 'sweep',
  '/sync/sweep/full': 'full',
  '/sync/sweep/all': 'all',
} as const;

/** The routes that a scheduler calls. One whose secret is not set does not exist. */
export function jobRoutes({ signIn, onenote: { sync }, clock }: App, settings: HttpSettings): Router {
  const router = Router();
  const job = (work: () => Promise<object>): RequestHandler => {
    return async (_request, response) => {
      try {
        response.json(await withDeadline(clock, JOB_DEADLINE, work));
      } catch (error) {
        if (!isFailure(error)) throw error;
        response.status(error.code === 'conflict' ? 409 : 503);
        response.json({ status: 'error', ...reasonFor(error), message: error.message });
      }
    };
  };

  if (settings.keepaliveSecret) {
    const keepAlive = () => signIn.keepAlive().then(() => ({ status: 'ok' }));
    router.post('/keepalive', requireSecret('X-Keepalive-Secret', settings.keepaliveSecret), job(keepAlive));
  }
  if (settings.syncSecret && sync) {
    const guard = requireSecret('X-Sync-Secret', settings.syncSecret);
    for (const [path, mode] of Object.entries(syncModes)) {
      const run = () => sync.run(mode);
      router.post(path, guard, job(run));
    }
  }
  return router;
}

function reasonFor(failure: Failure): { reason: string; retryable: boolean } {
  if (failure instanceof AuthFailure) return { reason: failure.reason, retryable: failure.retryable };
  // The sign-in lives in the same store, so an outage gets the same code whichever read failed first.
  if (failure.code === 'store_unavailable') return { reason: 'cache-unavailable', retryable: true };
  if (failure.code === 'sign_in') return { reason: 'silent-failed', retryable: false };
  const retryable = ['conflict', 'throttled', 'timeout', 'unavailable'].includes(failure.code);
  return { reason: failure.code, retryable };
}
