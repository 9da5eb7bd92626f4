import { randomBytes, randomUUID } from 'node:crypto';
import { isoTime, type Clock } from '../../core/clock.ts';

export const encodeNames = (names: string[]): string =>
  names.map((name) => `/${encodeURIComponent(name)}`).join('');

interface Version {
  bytes: Uint8Array;
  at: string;
  by: string;
}

interface Edit {
  by?: string;
  /** Milliseconds since the epoch. */
  at?: number;
  /** What search finds in a file that is not plain text. */
  words?: string;
}

export class DriveItem {
  id = `01${randomBytes(16).toString('hex').toUpperCase()}`;
  /** The `sourcedoc` of Doc.aspx links. */
  readonly guid = randomUUID().toUpperCase();
  readonly drive: Drive;
  readonly parent: DriveItem | null;
  readonly name: string;
  readonly kind: 'file' | 'folder' | 'package';
  readonly created: string;
  readonly children: DriveItem[] = [];
  /** Oldest first. */
  readonly versions: Version[] = [];
  /** Sharing links that lead here. */
  readonly links: string[] = [];
  /** The user names that it is shared with directly. `me` stands for whoever is signed in. */
  readonly sharedWith: string[] = [];
  /** Set on a shortcut. */
  target: DriveItem | undefined;
  /** Listed in place of the true size. */
  claimedSize: number | undefined;
  words = '';

  constructor(
    drive: Drive,
    parent: DriveItem | null,
    name: string,
    kind: DriveItem['kind'],
    created: number,
  ) {
    this.drive = drive;
    this.parent = parent;
    this.name = name;
    this.kind = kind;
    this.created = isoTime(created);
    parent?.children.push(this);
  }

  get names(): string[] {
    return this.parent ? [...this.parent.names, this.name] : [];
  }

  get directUrl(): string {
    return this.drive.webUrl + encodeNames(this.names);
  }

  get bytes(): Uint8Array {
    return this.versions.at(-1)?.bytes ?? new Uint8Array();
  }

  get size(): number {
    return this.claimedSize ?? this.children.reduce((sum, child) => sum + child.size, this.bytes.length);
  }

  get modified(): string {
    return this.versions.at(-1)?.at ?? this.created;
  }

  get descendants(): DriveItem[] {
    return this.children.flatMap((child) => [child, ...child.descendants]);
  }

  /** Names match whatever their case. */
  child(name: string): DriveItem | undefined {
    return this.children.find((child) => child.name.toLowerCase() === name.toLowerCase());
  }
}

interface DriveFacts {
  name: string;
  type: 'personal' | 'business' | 'documentLibrary';
  webUrl: string;
  owner: string;
  site: { guid: string; webUrl: string } | null;
}

export class Drive {
  readonly id: string;
  readonly facts: DriveFacts;
  readonly webUrl: string;
  readonly root: DriveItem;
  readonly #clock: Clock;

  constructor(clock: Clock, facts: DriveFacts) {
    this.id =
      facts.type === 'personal'
        ? randomBytes(8).toString('hex')
        : `b!${randomBytes(48).toString('base64url')}`;
    this.facts = facts;
    this.webUrl = facts.webUrl;
    this.#clock = clock;
    this.root = new DriveItem(this, null, 'root', 'folder', clock.now());
  }

  get items(): DriveItem[] {
    return [this.root, ...this.root.descendants];
  }

  find(path: string): DriveItem | undefined {
    const names = path.split('/').filter(Boolean);
    return names.reduce<DriveItem | undefined>((folder, name) => folder?.child(name), this.root);
  }

  /** The item at `path`, made if it is missing, like the folders above it. */
  add(path: string, kind: DriveItem['kind'], at = this.#clock.now()): DriveItem {
    const names = path.split('/');
    return names.reduce(
      (parent, name, depth) =>
        parent.child(name) ??
        new DriveItem(this, parent, name, depth === names.length - 1 ? kind : 'folder', at),
      this.root,
    );
  }

  /** Makes a file, or its next version. */
  save(path: string, content: string | Uint8Array, edit: Edit = {}): DriveItem {
    const { by = this.facts.owner, at = this.#clock.now(), words } = edit;
    const file = this.add(path, 'file', at);
    file.versions.push({ bytes: Buffer.from(content), at: isoTime(at), by });
    file.words = words ?? (typeof content === 'string' ? content : '');
    return file;
  }

  addShortcut(name: string, target: DriveItem): DriveItem {
    return Object.assign(this.add(name, target.kind), { target });
  }
}
