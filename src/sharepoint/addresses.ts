import { Failure } from '../core/failure.ts';

/** Stands for the user's own OneDrive wherever a drive id is taken or given. */
export const MY_DRIVE = 'me';

export const encode = (text: string): string => encodeURIComponent(text.toWellFormed());

/** URL parsers collapse these, so a request would go to another address than the one built here. */
const isDots = (segment: string) => segment === '.' || segment === '..';

/** An id as exactly one segment of a request path. */
export function idSegment(argument: string, id: string): string {
  if (isDots(id) || /[/\\]/.test(id)) {
    throw new Failure(
      'bad_input',
      `${argument} is not an id: an id has no slashes and is not "." or "..".`,
      'Copy the id from a listing or a search result.',
    );
  }
  return encode(id).replaceAll('%2C', ',');
}

export const driveAddress = (driveId: string = MY_DRIVE): string =>
  driveId === MY_DRIVE ? '/me/drive' : `/drives/${idSegment('driveId', driveId)}`;

export const itemAddress = (driveId: string | undefined, itemId: string): string =>
  `${driveAddress(driveId)}/${itemId === 'root' ? 'root' : `items/${idSegment('itemId', itemId)}`}`;

export const encodePath = (names: string[]): string => names.map((name) => `/${encode(name)}`).join('');

export const pathAddress = (driveId: string | undefined, names: string[]): string =>
  `${driveAddress(driveId)}/root${names.length > 0 ? `:${encodePath(names)}:` : ''}`;

/** The names along a path as people type it: either kind of slash, stray slashes and spaces, quotes around it. */
export function splitPath(path: string): string[] {
  const names = path
    .replace(/^"(.*)"$/, '$1')
    .split(/[/\\]/)
    .map((name) => name.trim())
    .filter(Boolean);
  if (names.some(isDots)) {
    throw new Failure(
      'bad_input',
      'A path cannot contain "." or ".." as a folder name.',
      'Write it out from the top of the drive, like Reports/2026/Budget.xlsx.',
    );
  }
  const forbidden = /[*<>?:|]/.exec(names.join(''));
  if (forbidden) {
    throw new Failure(
      'bad_input',
      `The path contains "${forbidden[0]}", which no name in SharePoint or OneDrive can.`,
      'Write it from the top of the drive, like Reports/2026/Budget.xlsx, or find the file with sharepoint__search_drive_items.',
    );
  }
  return names;
}
