import { randomUUID } from 'node:crypto';
import { isoTime, type Clock } from '../../core/clock.ts';
import { Drive, encodeNames } from './drive.ts';

export const HOST = 'contoso.sharepoint.com';
const MY_HOST = 'contoso-my.sharepoint.com';

export interface Column {
  name: string;
  displayName?: string;
  /** Graph gives a hyperlink column none. */
  facet?:
    | 'text'
    | 'number'
    | 'dateTime'
    | 'choice'
    | 'boolean'
    | 'lookup'
    | 'personOrGroup'
    | 'currency'
    | 'calculated';
  choices?: string[];
  required?: boolean;
  hidden?: boolean;
  indexed?: boolean;
}

export interface List {
  id: string;
  displayName: string;
  description: string;
  template: string;
  hidden: boolean;
  columns: Column[];
  /** A row's id is its place, from 1. */
  rows: Record<string, unknown>[];
}

export class Site {
  readonly guid = randomUUID();
  readonly id: string;
  readonly host: string;
  readonly path: string;
  readonly displayName: string;
  readonly created: string;
  readonly drives: Drive[] = [];
  readonly lists: List[] = [];
  description = '';
  followed = false;
  /** The user is no member, so it answers 403 and search leaves it out. */
  closed = false;
  readonly #clock: Clock;

  constructor(clock: Clock, host: string, path: string, displayName: string) {
    this.id = `${host},${this.guid},${randomUUID()}`;
    this.host = host;
    this.path = path;
    this.displayName = displayName;
    this.created = isoTime(clock.now());
    this.#clock = clock;
  }

  get webUrl(): string {
    return `https://${this.host}${encodeNames(this.path.split('/').slice(1))}`;
  }

  /** `folder` is the library's name in web addresses. */
  addLibrary(name: string, folder = name, type: 'business' | 'documentLibrary' = 'documentLibrary'): Drive {
    const webUrl = this.webUrl + encodeNames([folder]);
    const drive = new Drive(this.#clock, { name, type, webUrl, owner: this.displayName, site: this });
    this.drives.push(drive);
    this.addList(name, { template: 'documentLibrary' });
    return drive;
  }

  addList(displayName: string, details: Partial<List> = {}): List {
    const defaults = { description: '', template: 'genericList', hidden: false, columns: [], rows: [] };
    const list = { id: randomUUID(), displayName, ...defaults, ...details };
    this.lists.push(list);
    return list;
  }
}

/** Everything that one user can reach. A personal account has only drives. */
export class Tenant {
  readonly personal: boolean;
  readonly sites: Site[] = [];
  readonly myDrive: Drive;
  readonly #personalDrives: Drive[] = [];
  readonly #clock: Clock;

  constructor(clock: Clock, personal: boolean, user: string) {
    this.#clock = clock;
    this.personal = personal;
    this.myDrive = this.addOneDrive(user);
  }

  get drives(): Drive[] {
    return [...this.#personalDrives, ...this.sites.flatMap((site) => site.drives)];
  }

  /** `path` is empty for the root site, else like `/sites/Finance`. */
  addSite(path: string, displayName: string, host = HOST): Site {
    const site = new Site(this.#clock, host, path, displayName);
    this.sites.push(site);
    return site;
  }

  addOneDrive(owner: string): Drive {
    const alias = owner.toLowerCase().replaceAll(' ', '_');
    if (!this.personal) {
      return this.addSite(`/personal/${alias}_contoso_com`, owner, MY_HOST).addLibrary(
        'OneDrive',
        'Documents',
        'business',
      );
    }
    const webUrl = `https://onedrive.live.com/personal/${alias}/Documents`;
    const drive = new Drive(this.#clock, { name: 'OneDrive', type: 'personal', webUrl, owner, site: null });
    this.#personalDrives.push(drive);
    return drive;
  }

  isOpen(drive: Drive): boolean {
    return !this.sites.some((site) => site.closed && site.drives.includes(drive));
  }
}
