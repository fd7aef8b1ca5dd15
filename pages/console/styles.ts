import { hash } from 'node:crypto';
import { PAGE_HEADERS } from '../components/headers';

/** What the console adds to every page's styles. */
export const CONSOLE_STYLES = `
.name{overflow-wrap:break-word}
.search{display:flex;gap:.6rem;align-items:end;margin-top:1rem}
.search .field{flex:1}
.search input{height:2.9rem}
.search button,td button{overflow-wrap:normal}
form>details{margin-top:.6rem}
td p{margin-top:.15rem}
td .muted{font-size:.9rem}
footer form>*+*,details>form{margin-top:.75rem}
.wide dl>div:not(.group){grid-template-columns:minmax(0,12rem) minmax(0,1fr)}
@media (min-width:44rem){td[data-label=Time]{width:1%}td[data-label=Outcome]{min-width:13rem}}
main>.callout+p{margin-top:1rem}
.send .filters .field{flex-basis:16rem}
.links{display:flex;flex-wrap:wrap;gap:.25rem 1.25rem}
main>.callout a{color:inherit;font-weight:600}
@media (max-width:44rem){.wide dl>div:not(.group){grid-template-columns:minmax(0,2fr) minmax(0,3fr)}.name{overflow-wrap:anywhere}.top nav a{padding:.4rem .55rem}}
`;

/** It also lets the browser save the CSV. */
export const CONSOLE_POLICY = PAGE_HEADERS['Content-Security-Policy']
	.replace('sandbox ', 'sandbox allow-downloads ')
	.replace('style-src ', `style-src 'sha256-${hash('sha256', CONSOLE_STYLES, 'base64')}' `);
