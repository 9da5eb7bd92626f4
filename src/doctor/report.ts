/** Everything in a report is a fixed text, a count or a code, so that it can be pasted into a public bug report. */
export interface Report {
  /** No check failed. Facts do not count here: they describe Microsoft, not the installation. */
  ok: boolean;
  version: string;
  node: string;
  platform: string;
  checks: Check[];
  /** Settings that work, but are a risk. They have no say in `ok`. */
  warnings: string[];
  facts: Fact[];
  oneNoteRequests: number;
}

export const checkIds = ['settings', 'store', 'sign-in', 'scopes', 'notebooks', 'page'] as const;

export interface Check {
  id: (typeof checkIds)[number] | 'files';
  status: 'passed' | 'failed' | 'skipped';
  detail: string;
  /** Null unless it failed. */
  fix: string | null;
}

export interface Verdict {
  status: 'confirmed' | 'refuted' | 'untestable';
  evidence: string;
}

export interface Fact extends Verdict {
  id: string;
  claim: string;
  /** What the user should expect. Null unless it is refuted. */
  consequence: string | null;
}
