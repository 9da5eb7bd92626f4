import { SECOND, type Clock } from '../../core/clock.ts';
import { MB, tooLarge } from '../../core/limits.ts';
import { interrupted, startRequest, type Reply } from '../transport.ts';

/** A large file may take minutes, so only silence ends a download. */
const LONGEST_SILENCE = 60 * SECOND;

interface Options {
  maxBytes: number;
  clock: Clock;
  cancelled: AbortSignal;
  token?: string;
}

/**
 * One request for a file. A redirect is returned, never followed. Only a successful reply's body is read,
 * because an error page can repeat the address.
 */
export async function streamFile(url: URL, { maxBytes, clock, cancelled, token }: Options): Promise<Reply> {
  using silence = new SilenceTimer(clock);
  const signal = AbortSignal.any([silence.signal, cancelled]);
  let reply: Reply | undefined;
  try {
    const { ok, status, headers, body } = await startRequest({ url }, token, signal);
    const announced = Number(headers.get('content-length')) || 0;
    if (ok && body && announced <= maxBytes) {
      const bytes = await collect(body, announced, maxBytes, silence);
      reply = bytes && { ok, status, headers, bytes };
    } else {
      await body?.cancel();
      if (announced <= maxBytes || !ok) reply = { ok, status, headers, bytes: new Uint8Array() };
    }
  } catch (error) {
    throw interrupted(error, { service: 'SharePoint', write: false, timedOut: silence.signal.aborted });
  }
  if (reply) return reply;
  throw tooLarge("The section's file", maxBytes, 'Raise MIRROR_SECTION_FILE_MAX_MB to have it downloaded.');
}

/** Writes each chunk straight into one buffer, so a large body is never held twice. Undefined past `maxBytes`. */
async function collect(
  body: AsyncIterable<Uint8Array>,
  announced: number,
  maxBytes: number,
  silence: SilenceTimer,
): Promise<Uint8Array | undefined> {
  let bytes = new Uint8Array(announced || MB);
  let size = 0;
  for await (const chunk of body) {
    silence.restart();
    const needed = size + chunk.length;
    if (needed > maxBytes) return undefined;
    if (needed > bytes.length) bytes = new Uint8Array(bytes.buffer.transfer(Math.min(2 * needed, maxBytes)));
    bytes.set(chunk, size);
    size = needed;
  }
  return bytes.subarray(0, size);
}

/** Aborts its signal once `LONGEST_SILENCE` has passed without a `restart`. */
class SilenceTimer implements Disposable {
  readonly #clock: Clock;
  readonly #expired = new AbortController();
  readonly #disposed = new AbortController();
  #since: number;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#since = clock.now();
    this.#check();
  }

  get signal(): AbortSignal {
    return this.#expired.signal;
  }

  restart(): void {
    this.#since = this.#clock.now();
  }

  [Symbol.dispose](): void {
    this.#disposed.abort();
  }

  #check(): void {
    const left = this.#since + LONGEST_SILENCE - this.#clock.now();
    if (left <= 0) return this.#expired.abort();
    const { signal } = this.#disposed;
    this.#clock.timeout(left).addEventListener('abort', () => this.#check(), { signal });
  }
}
