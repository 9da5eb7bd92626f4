import type { Failure } from '../../core/failure.ts';
import { isTransient } from './retries.ts';

/** What an export did, and all that keeps the folder from being a whole and current copy. */
export class ExportReport {
  readonly pages = { written: 0, unchanged: 0, kept: 0, failed: 0 };
  /** The notes of pages that OneNote no longer has, and where they went. */
  readonly trashed = { count: 0, folder: '' };
  /** A sentence or two each, for a person. */
  readonly remarks = new Set<string>();
  /** Something is missing that another run may get. */
  isWorthRepeating = false;
  isFinished = false;

  /** Something went wrong, and no page came of the run. */
  get hasExportedNothing(): boolean {
    const { written, unchanged, kept } = this.pages;
    return this.remarks.size > 0 && written + unchanged + kept === 0;
  }

  remark(subject: string, text: string): void {
    this.remarks.add(`${subject}: ${text}`);
  }

  failure(subject: string, text: string, failure: Failure): void {
    this.remark(subject, `${text} ${failure.what}`);
    this.isWorthRepeating ||= isTransient(failure);
  }
}
