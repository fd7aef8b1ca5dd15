import { hash } from 'node:crypto';
import { STYLES } from './styles';

/** n8n answers a second tap on a waiting execution's form with raw JSON, so the first tap is the only one. */
export const SEND_ONCE =
	"let last=-1e9;addEventListener('submit',e=>{if(e.target.method!='post'||e.submitter?.formMethod=='dialog')return;if(e.timeStamp-last<1e4)e.preventDefault();else last=e.timeStamp});addEventListener('pageshow',()=>last=-1e9)";

/**
 * No other script runs. The page keeps its origin, or the browser would send its form without an SSO proxy's
 * cookie. A link is a secret, so no cache or referrer may hold it.
 */
export const PAGE_HEADERS: Record<string, string> = {
	'Content-Type': 'text/html; charset=utf-8',
	'Content-Security-Policy': [
		'sandbox allow-forms allow-same-origin allow-scripts',
		"default-src 'none'",
		`script-src 'sha256-${hash('sha256', SEND_ONCE, 'base64')}'`,
		`style-src 'sha256-${hash('sha256', STYLES, 'base64')}'`,
		"base-uri 'none'",
		"frame-ancestors 'none'",
	].join('; '),
	'Cache-Control': 'no-store',
	'Referrer-Policy': 'no-referrer',
	'X-Content-Type-Options': 'nosniff',
	'X-Robots-Tag': 'noindex, nofollow',
};
