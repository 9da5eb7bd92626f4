import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import { Drive, Site } from '../../sharepoint/model.ts';
import { PagePosition } from '../../sharepoint/paging.ts';
import { listOf, nextCursor, optionalText } from '../shapes.ts';
import { listed, paged, pageSize, siteId, type Services } from './shapes.ts';

const searchSites = defineTool({
  name: 'sharepoint__search_sites',
  title: 'Search sites',
  description:
    'Finds SharePoint sites by words of their name or description, giving the id that other tools take as siteId. Without search, lists the sites you can open. If you have a link, use sharepoint__get_site.',
  effect: 'read',
  input: z.strictObject({ search: optionalText, pageSize }),
  output: listOf(Site).extend({ search: z.string().nullable(), nextCursor }),
  position: PagePosition,
  async run({ search, pageSize: size }, { sharePoint }: Services, paging) {
    const sites = await sharePoint.sites.search(search, { size, position: paging.position });
    return { search: search ?? null, ...paged(sites, paging) };
  },
});

const getSite = defineTool({
  name: 'sharepoint__get_site',
  title: 'Get a site',
  description:
    "Gives one site's id, name, description and address. Use it to turn any link inside a site (a page, library, list or file) into a siteId.",
  effect: 'read',
  input: z
    .strictObject({
      siteId: optionalText.describe('A site id, or "root" for the organisation\'s top site.'),
      url: optionalText.describe('Instead of siteId: an HTTPS link.'),
    })
    .refine((site) => site.siteId ?? site.url, 'Name the site with siteId or url'),
  output: Site.extend({ siteId: z.string().nullable() }),
  async run({ siteId: id, url = '' }, { sharePoint: { sites } }: Services) {
    return { siteId: id ?? null, ...(await (id ? sites.get(id) : sites.fromLink(url))) };
  },
});

const listFollowedSites = defineTool({
  name: 'sharepoint__list_followed_sites',
  title: 'List followed sites',
  description:
    'Lists the sites that the user follows (has starred): a good start for "my sites". For the others, use sharepoint__search_sites.',
  effect: 'read',
  input: z.strictObject({}),
  output: listOf(Site),
  run: async (_, { sharePoint }: Services) => listed(await sharePoint.sites.followed()),
});

const listSubsites = defineTool({
  name: 'sharepoint__list_subsites',
  title: 'List subsites',
  description:
    'Lists the sites directly under a site. Use it when a library or list is not in the site itself, since each subsite has its own.',
  effect: 'read',
  input: z.strictObject({ siteId, pageSize }),
  output: listOf(Site).extend({ siteId: z.string(), nextCursor }),
  position: PagePosition,
  async run({ siteId: id, pageSize: size }, { sharePoint }: Services, paging) {
    return {
      siteId: id,
      ...paged(await sharePoint.sites.subsites(id, { size, position: paging.position }), paging),
    };
  },
});

const listSiteDrives = defineTool({
  name: 'sharepoint__list_site_drives',
  title: "List a site's libraries",
  description:
    "Lists a site's document libraries, with owner and storage used. Use it to get the driveId for browsing or searching a site's files.",
  effect: 'read',
  input: z.strictObject({ siteId }),
  output: listOf(Drive).extend({ siteId: z.string() }),
  run: async ({ siteId: id }, { sharePoint }: Services) => ({
    siteId: id,
    ...listed(await sharePoint.sites.drives(id)),
  }),
});

export const siteTools = [searchSites, getSite, listFollowedSites, listSubsites, listSiteDrives];
