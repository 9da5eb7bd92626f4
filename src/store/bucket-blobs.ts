import { createHash } from 'node:crypto';
import { addAbortSignal } from 'node:stream';
import type { Bucket, GetFilesOptions } from '@google-cloud/storage';
import { MINUTE, SECOND, systemClock, type Clock } from '../core/clock.ts';
import { errorCode, Failure } from '../core/failure.ts';
import { MB } from '../core/limits.ts';
import { googleAccess } from './google.ts';
import { Lazy } from './lazy.ts';
import { IDLE_TIMEOUT, withIdleTimeout, type Waiting } from './timeout.ts';
import { checkBlobName } from './rules.ts';
import type { Blobs } from './store.ts';

interface BucketSettings {
  bucket: string;
  projectId?: string;
  storageEmulatorHost?: string;
}

const RETRY_PAUSES = [0.1 * SECOND, SECOND];

export class BucketBlobs implements Blobs {
  readonly #bucket: Lazy<Bucket>;
  readonly #clock: Clock;

  constructor(settings: BucketSettings, clock: Clock) {
    this.#clock = clock;
    this.#bucket = new Lazy(() => openBucket(settings, clock));
  }

  async put(name: string, bytes: Uint8Array): Promise<void> {
    const file = await this.#file(name);
    const options = {
      resumable: false,
      preconditionOpts: { ifGenerationMatch: 0 },
      // Given the hash, Storage refuses damaged bytes. The client's own check would delete them afterwards.
      validation: false,
      metadata: {
        contentType: 'application/octet-stream',
        md5Hash: createHash('md5').update(bytes).digest('base64'),
      },
    };
    const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const idleTimeout = IDLE_TIMEOUT + (bytes.length / MB) * SECOND;
    await this.#call(() => file.save(data, options), idleTimeout).catch(rethrowUnless(412));
  }

  async get(name: string): Promise<Uint8Array | undefined> {
    const file = await this.#file(name);
    return this.#call(async ({ signal, progress }) => {
      const chunks = [];
      for await (const chunk of addAbortSignal(signal, file.createReadStream())) {
        chunks.push(chunk);
        progress();
      }
      return Buffer.concat(chunks);
    }).catch(rethrowUnless(404));
  }

  async delete(name: string): Promise<void> {
    const file = await this.#file(name);
    await this.#call(() => file.delete()).catch(rethrowUnless(404));
  }

  async list(prefix: string): Promise<{ name: string; createdAt: number; size: number }[]> {
    const bucket = await this.#bucket.get();
    const found = [];
    let query: GetFilesOptions | null = { prefix, autoPaginate: false };
    while (query) {
      const page: GetFilesOptions = query;
      const [files, next] = await this.#call(() => bucket.getFiles(page)).catch(rethrow);
      found.push(
        ...files.map(({ name, metadata }) => ({
          name,
          createdAt: Date.parse(metadata.timeCreated ?? ''),
          size: Number(metadata.size),
        })),
      );
      query = next;
    }
    return found;
  }

  /** Every call here is safe to repeat. */
  #call<T>(work: (waiting: Waiting) => Promise<T>, idleTimeout?: number): Promise<T> {
    const retrying = async (waiting: Waiting) => {
      for (const pause of RETRY_PAUSES) {
        try {
          return await work(waiting);
        } catch (error) {
          if (isVerdict(error)) throw error;
          await systemClock.sleep(pause, waiting.signal);
        }
      }
      return work(waiting);
    };
    return withIdleTimeout(this.#clock, retrying, idleTimeout);
  }

  async #file(name: string) {
    checkBlobName(name);
    return (await this.#bucket.get()).file(name);
  }
}

async function openBucket(
  { bucket, projectId, storageEmulatorHost }: BucketSettings,
  clock: Clock,
): Promise<Bucket> {
  const access = await googleAccess(clock, { projectId, emulated: !!storageEmulatorHost });
  const { Storage } = await import('@google-cloud/storage');
  const host = storageEmulatorHost ?? 'https://storage.googleapis.com';
  const apiEndpoint = host.includes('://') ? host : `http://${host}`;
  // The client reads STORAGE_EMULATOR_HOST itself, and stumbles if it is empty or has no scheme.
  const addresses = { apiEndpoint, baseUrl: apiEndpoint };
  // Its own retries ignore `maxRetries`, and go on for as long as the process lives.
  const retryOptions = { autoRetry: false };
  return new Storage({ ...access, ...addresses, retryOptions, timeout: 5 * MINUTE }).bucket(bucket);
}

/** An answer that asking again would not change. */
const isVerdict = (error: unknown) => [400, 403, 404, 412].includes(Number(errorCode(error)));

const rethrowUnless = (harmless: number) => (error: unknown) =>
  errorCode(error) === harmless ? undefined : rethrow(error);

const EXPLANATIONS = new Map<unknown, [what: string, next: string]>([
  [
    403,
    ['Cloud Storage denied access.', 'Give this Google account roles/storage.objectUser on MIRROR_BUCKET.'],
  ],
  [404, ['The bucket does not exist.', 'Check MIRROR_BUCKET, or run scripts/gcp-bootstrap.sh.']],
]);

function rethrow(cause: unknown): never {
  const [what, next] = EXPLANATIONS.get(errorCode(cause)) ?? [
    'Cloud Storage is not answering.',
    'Try again in a minute. If it lasts, check the network and the Google credentials.',
  ];
  throw new Failure('store_unavailable', what, next, { cause });
}
