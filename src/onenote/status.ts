import { isoTime, MINUTE } from '../core/clock.ts';
import { isFailure } from '../core/failure.ts';
import { joinNotes } from '../core/notes.ts';
import type { Gate } from '../graph/limits/gate.ts';
import { AuthFailure } from '../microsoft/failures.ts';
import type { Tokens } from '../microsoft/tokens.ts';
import { timeToClear, type Coverage, type Sync } from '../mirror/index.ts';
import type { Sources } from './sources/sources.ts';

const ON_DISK = "This server reads OneNote's files from a disk, and needs no sign-in.";
const ABOUT_SECTION_FILES =
  "With the permission Files.Read the fill takes minutes, and OneNote's own reading of handwriting becomes searchable. " +
  "That permission opens all of the user's OneDrive files, though this server downloads only OneNote's section files. " +
  'If the user wants it, call connect_account with sectionFiles.';

export interface SignInStatus {
  /** Null when an outage leaves it unknown. */
  signedIn: boolean | null;
  account: string | null;
  scopes: string[];
  reason: string | null;
}

interface MirrorStatus {
  checkedAt: string | null;
  backfillComplete: boolean;
  sectionsPending: number;
  pagesPending: number;
  minutesToComplete: number | null;
  coverage: Coverage;
}

export interface StatusReport {
  signIn: SignInStatus;
  requests: { leftThisHour: number; perHour: number; throttledUntil: string | null };
  mirror: MirrorStatus | null;
  note: string | null;
}

/** Reports on the sign-in, the quota and the mirror, without a OneNote request. */
export class StatusReporter {
  readonly #sources: Sources;
  readonly #gate: Gate;
  readonly #tokens: Tokens;
  readonly #sync: Sync | undefined;

  constructor(sources: Sources, gate: Gate, tokens: Tokens, sync: Sync | undefined) {
    this.#sync = sync;
    this.#sources = sources;
    this.#gate = gate;
    this.#tokens = tokens;
  }

  async report(): Promise<StatusReport> {
    const [{ signIn, trouble }, quota, { mirror, withoutMirror }] = await Promise.all([
      this.#signIn(),
      this.#gate.quota(),
      this.#sources.open(),
    ]);
    const progress = await mirror?.progress();
    const isSlow = progress?.lacksFileScope && progress.backlog.requestsNeeded > quota.perHour;
    const checkedAt = mirror?.checkedAt('me');
    return {
      signIn: mirror?.isOnDisk ? { ...signIn, signedIn: false, reason: null } : signIn,
      requests: {
        leftThisHour: quota.left,
        perHour: quota.perHour,
        throttledUntil: quota.coolDownUntil === null ? null : isoTime(quota.coolDownUntil),
      },
      mirror: progress
        ? {
            checkedAt: checkedAt ? isoTime(checkedAt) : null,
            backfillComplete: progress.backlog.backfillComplete,
            sectionsPending: progress.backlog.sectionsPending,
            pagesPending: progress.backlog.pagesPending,
            minutesToComplete: checkedAt
              ? Math.ceil(timeToClear(progress.backlog, quota, this.#sync?.timeForAFile) / MINUTE)
              : null,
            coverage: progress.coverage,
          }
        : null,
      note: joinNotes(
        mirror?.isOnDisk ? ON_DISK : trouble,
        withoutMirror,
        progress?.note,
        isSlow && ABOUT_SECTION_FILES,
      ),
    };
  }

  async #signIn(): Promise<{ signIn: SignInStatus; trouble?: string }> {
    try {
      await this.#tokens.accessToken('onenote');
      const { username, scopes } = await this.#tokens.account();
      return { signIn: { signedIn: true, account: username, scopes, reason: null } };
    } catch (error) {
      if (!isFailure(error)) throw error;
      const reason = error instanceof AuthFailure ? error.reason : error.code;
      const signedIn = error.code === 'sign_in' ? false : null;
      return { signIn: { signedIn, account: null, scopes: [], reason }, trouble: error.message };
    }
  }
}
