import type { SectionLocator } from '../../local-files/model.ts';
import type { Section } from '../../model/model.ts';
import type { RunLimits } from '../sync/run-limits.ts';

export interface FoundFile {
  /** Differs when the file has changed. */
  version: string;
  /** 0 if it is not known. */
  modifiedAt: number;
  size: number | null;
  /** Only its name says that it is this section's. */
  isGuess: boolean;
  load(): Promise<Uint8Array<ArrayBuffer> | SectionLocator>;
}

/** Where section files lie: in OneDrive and SharePoint beside an account, or on a disk in place of one. */
export interface FileSource {
  readonly kind: 'drive' | 'disk';
  /** A failure that `isGeneral` says nothing about this section. */
  find(section: Section, limits: RunLimits): Promise<FoundFile>;
}
