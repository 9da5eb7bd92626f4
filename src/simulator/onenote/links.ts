import { HOST } from '../sharepoint/tenant.ts';
import { CID, guidFrom, type AccountKind } from './ids.ts';
import { namesOf, notebookOf, type Notebook, type Page, type Root, type Section } from './tree.ts';

export function userRoot(kind: AccountKind): Root {
  const personal = kind === 'personal';
  return {
    type: 'user',
    id: personal ? CID.toLowerCase() : guidFrom('user'),
    label: '',
    libraryUrl: personal
      ? `https://d.docs.live.net/${CID.toLowerCase()}/Documents`
      : 'https://contoso-my.sharepoint.com/personal/user_contoso_com/Documents/Notebooks',
    notebooks: [],
  };
}

/** `label` is `site:Name` or `group:Name`. */
export function teamRoot(label: string): Root {
  const type = label.startsWith('site:') ? 'site' : 'group';
  const slug = label.slice(type.length + 1).replaceAll(' ', '');
  return {
    type,
    id: type === 'site' ? [HOST, guidFrom(label), guidFrom(`${label} web`)].join() : guidFrom(label),
    label,
    libraryUrl: `https://${HOST}/sites/${slug}/SiteAssets`,
    notebooks: [],
  };
}

/** Not percent-encoded, as in Graph's own replies. */
export const notebookUrl = (notebook: Notebook): string => `${notebook.root.libraryUrl}/${notebook.name}`;

/** A short sharing link, which only `/shares` can resolve. */
export const shareLink = (notebook: Notebook): string =>
  `https://1drv.ms/o/s!${guidFrom(notebook.id).replaceAll('-', '').slice(0, 20)}`;

const encode = (text: string): string =>
  encodeURIComponent(text.toWellFormed()).replaceAll('(', '%28').replaceAll(')', '%29');

/** The links that a person would copy out of OneNote's desktop and web apps. */
export function linksOf(item: Notebook | Section | Page): { client: string; web: string } {
  const notebook = notebookOf(item);
  const personal = notebook.id.startsWith('0-');
  const oneDrive = `https://onedrive.live.com/redir.aspx?cid=${CID.toLowerCase()}&page=edit&resid=${notebook.id.slice(2)}`;
  if (item.type === 'notebook') {
    return { client: `onenote:${notebookUrl(item)}`, web: personal ? oneDrive : notebookUrl(item) };
  }

  const section = item.type === 'page' ? item.parent : item;
  const folder = `${notebook.root.libraryUrl}/${encode(notebook.name)}`;
  const file = namesOf(section).slice(1);
  const fileLink = `onenote:${folder}/${file.map(encode).join('/')}.one`;
  const inBrowser = (target: string) =>
    `${personal ? `${oneDrive}&` : `${folder}?`}wd=${encode(`target(${file.join('/')}.one|${section.linkGuid}/${target})`)}`;
  if (item.type === 'section') {
    return { client: `${fileLink}#section-id=${section.linkGuid}&end`, web: inBrowser('') };
  }
  return {
    client: `${fileLink}#${encode(item.title)}&section-id=${section.linkGuid}&page-id=${item.linkGuid}&end`,
    web: inBrowser(`${item.title}|${item.linkGuid}/`),
  };
}
