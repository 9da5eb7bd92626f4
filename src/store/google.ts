import type { AuthClient } from 'google-auth-library';
import type { Clock } from '../core/clock.ts';
import { Failure } from '../core/failure.ts';
import { withIdleTimeout } from './timeout.ts';

export const SIGN_IN_TO_GOOGLE =
  'On your own computer, run `gcloud auth application-default login` and set GOOGLE_CLOUD_PROJECT.';

/**
 * What a Google client is built with. Left to find credentials by itself, Firestore's ends the process when
 * there are none, and both ask the metadata server even when they talk to an emulator.
 */
export async function googleAccess(
  clock: Clock,
  options: { projectId: string | undefined; emulated: boolean },
): Promise<{ authClient: AuthClient; projectId: string }> {
  const { GoogleAuth, PassThroughClient } = await import('google-auth-library');
  const { projectId, emulated } = options;
  if (emulated) return { authClient: new PassThroughClient(), projectId: projectId ?? 'demo-onenote-mcp' };
  const auth = new GoogleAuth({ projectId, scopes: 'https://www.googleapis.com/auth/cloud-platform' });
  try {
    return await withIdleTimeout(clock, async () => ({
      authClient: await auth.getClient(),
      projectId: await auth.getProjectId(),
    }));
  } catch (cause) {
    throw new Failure('store_unavailable', 'No Google Cloud credentials were found.', SIGN_IN_TO_GOOGLE, {
      cause,
    });
  }
}
