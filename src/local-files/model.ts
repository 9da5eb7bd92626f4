/** All of this is plain data, so it can pass between threads. */

export interface FileScan {
  notebooks: LocalNotebook[];
  /** Flat, each after its parent. */
  groups: LocalGroup[];
  /** Flat, in OneNote's order. */
  sections: LocalSection[];
  problems: FileProblem[];
  /** What the next scan need not read again, by the version of the file that it came from. */
  cache: { archives: Record<string, Member[]>; orders: Record<string, string[]> };
}

export interface LocalNotebook {
  /** Made from the names that lead to it, so a newer copy, a new export or a moved folder keeps it. */
  key: string;
  name: string;
  /** Unix milliseconds. For a notebook or group, those of its newest section. */
  modifiedAt: number;
}

export interface LocalGroup extends LocalNotebook {
  notebookKey: string;
  /** Null directly under the notebook. */
  parentGroupKey: string | null;
}

interface LocalSection extends LocalGroup {
  /** Changes whenever the file does. */
  version: string;
  size: number;
  locator: SectionLocator;
}

export interface FileProblem {
  path: string;
  /** A sentence. */
  cause: string;
}

/** `path` is of a file on the disk. A name from inside an archive is never part of it. */
export type SectionLocator = { kind: 'file'; path: string } | ZipLocator | CabinetLocator;

export interface ZipLocator {
  kind: 'zip';
  path: string;
  /** Of the entry's header. */
  offset: number;
  method: number;
  isEncrypted: boolean;
  packedSize: number;
  size: number;
  crc: number;
}

export interface CabinetLocator {
  kind: 'cabinet';
  path: string;
  /** Of the cabinet when it was listed. */
  version: string;
  index: number;
}

/** A section or a table of contents. */
export type FoundFile = Pick<LocalSection, 'name' | 'modifiedAt' | 'version' | 'size' | 'locator'>;

export interface Member extends FoundFile {
  /** The folders that it lies in, within its archive. */
  folders: string[];
}

/** On the disk or in an archive. An archive is a folder too. */
export interface Folder {
  name: string;
  files: FoundFile[];
  folders: Folder[];
  /** Those that lie in it. */
  archives: Folder[];
  /** Whether it is where OneNote for Windows keeps a folder of backups for each notebook. */
  holdsBackups?: boolean;
}
