export const endpointNames = ['main', 'onenote', 'sharepoint', 'research'] as const;

export type EndpointName = (typeof endpointNames)[number];

export const endpointPaths: Record<EndpointName, string> = {
  main: '/mcp',
  onenote: '/onenote/mcp',
  sharepoint: '/sharepoint/mcp',
  research: '/research/mcp',
};
