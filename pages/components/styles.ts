export const STYLES = `
:root{color-scheme:light dark;--page:#f3f5f8;--card:#fff;--sunk:#f7f9fb;--ink:#17202e;--muted:#525e70;--line:#dce1e9;--edge:#788496;
--accent:#1d4fb8;--on-accent:#fff;--good:#14603a;--good-bg:#e0f4e8;--bad:#a3201a;--bad-bg:#fdebe9;--warn:#714700;--warn-bg:#fdf0cf;--info-bg:#e6eefe;--plain-bg:#eaedf2}
@media (prefers-color-scheme:dark){:root{--page:#0f131a;--card:#191f29;--sunk:#141922;--ink:#e9edf4;--muted:#a5b0c1;--line:#2e3746;--edge:#768297;
--accent:#93b6ff;--on-accent:#0c1a36;--good:#88deac;--good-bg:#15342a;--bad:#ffaaa2;--bad-bg:#42201f;--warn:#f6d27f;--warn-bg:#3b2f12;--info-bg:#1b2b4b;--plain-bg:#28303d}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);font:1rem/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
main{max-width:48rem;margin:0 auto;padding:1.5rem 1rem 3rem}
h1,h2,h3,p,dl,dd,ul,ol,blockquote{margin:0}
h1{font-size:1.6rem;line-height:1.25;margin:1.25rem 0 .25rem}
h2{font-size:1.25rem;line-height:1.3}
h3{font-size:.8rem;letter-spacing:.04em;text-transform:uppercase;color:var(--muted);margin-bottom:.4rem}
a,summary{color:var(--accent)}
ul{padding-left:1.2rem}
bdi{white-space:pre-wrap}
mark{display:inline-block;background:var(--warn-bg);color:var(--warn);border:1px solid;border-radius:.25rem;padding:0 .2rem;margin:0 1px;font:.75rem ui-monospace,monospace;unicode-bidi:isolate;direction:ltr}
code,.text{font:.95rem/1.55 ui-monospace,Menlo,Consolas,monospace;font-variant-ligatures:none}
code{font-weight:700}
.text{color:var(--muted)}
.text bdi{color:var(--ink)}
.muted{color:var(--muted)}
.brand{display:flex;gap:.4rem;align-items:center;font-weight:600;color:var(--accent)}
.brand svg{width:1.4rem;fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round;stroke-linecap:round}
article,.send{margin-top:1.25rem;background:var(--card);border:1px solid var(--line);border-radius:.6rem;overflow:hidden}
article>*,.send{padding:1rem clamp(1rem,4vw,1.5rem)}
article>*+*{border-top:1px solid var(--line)}
header>*+*{margin-top:.4rem}
footer{background:var(--sunk)}
footer>*+*,.send>*+*{margin-top:1rem}
.reference{font-size:.8rem;color:var(--muted);padding-block:.5rem}
.badge{display:inline-block;padding:.1rem .6rem;border-radius:1rem;font-size:.85rem;font-weight:600}
.callout{padding:.6rem .9rem;border-left:4px solid;border-radius:.3rem}
main>.callout{margin-top:1rem}
.good{color:var(--good);background:var(--good-bg)}
.bad{color:var(--bad);background:var(--bad-bg)}
.warn{color:var(--warn);background:var(--warn-bg)}
.info{color:var(--accent);background:var(--info-bg)}
.plain{color:var(--ink);background:var(--plain-bg)}
dl>div{display:grid;grid-template-columns:minmax(0,1fr) minmax(0,2fr);gap:0 1rem;padding:.25rem 0;align-items:baseline}
dt{color:var(--muted)}
dl>.group{display:block}
.group>dd{border-left:2px solid var(--line);padding-left:.75rem}
summary{cursor:pointer;font-weight:600;padding:.15rem 0}
.long details[open]+div{display:none}
.votes{list-style:none;padding:0}
.votes li+li{margin-top:.75rem}
blockquote{border-left:2px solid var(--line);padding-left:.75rem;margin-top:.25rem}
fieldset{border:0;padding:0;margin-inline:0;min-width:0}
legend{padding:0;font-weight:700}
fieldset>.field{margin-top:.6rem}
.field{display:block}
.field .muted{font-size:.9rem}
.field input,select,textarea{display:block;width:100%;margin-top:.25rem;padding:.55rem .7rem;font:inherit;color:inherit;background:var(--card);border:1px solid var(--edge);border-radius:.4rem;resize:vertical}
.choices{display:flex;flex-wrap:wrap;gap:.6rem;margin-top:.5rem}
.choices>*{flex:1 1 8rem}
button,.choice{min-height:2.9rem;padding:.55rem 1rem;font:inherit;font-weight:600;border:1px solid var(--edge);border-radius:.4rem;cursor:pointer}
button{background:var(--accent);border-color:var(--accent);color:var(--on-accent)}
button.reject{background:var(--card);border-color:var(--bad);color:var(--bad)}
.send button{width:100%}
.choice{display:flex;gap:.5rem;align-items:center;background:var(--card);padding-inline:.7rem}
.choice input{flex:none;margin:0;width:1.1rem;height:1.1rem;accent-color:currentColor;color:inherit}
.choice:has([value=approve]:checked){color:var(--good);background:var(--good-bg);border-color:currentColor}
.choice:has([value=reject]:checked){color:var(--bad);background:var(--bad-bg);border-color:currentColor}
:focus-visible{outline:3px solid var(--accent);outline-offset:2px}
.offscreen{position:absolute;width:0;min-height:0;height:0;padding:0;border:0;opacity:0}
.wide{max-width:72rem}
.top{display:flex;flex-wrap:wrap;gap:.5rem 1.5rem;align-items:center;justify-content:space-between}
.top nav{display:flex;flex-wrap:wrap;gap:.25rem}
.top nav a{padding:.45rem .8rem;border-radius:.4rem;font-weight:600;text-decoration:none}
.top [aria-current]{background:var(--info-bg);text-decoration:underline}
main>h2{margin-top:1.75rem}
time{white-space:nowrap}
button.quiet{background:var(--card);border-color:var(--edge);color:var(--ink)}
.filters{display:flex;flex-wrap:wrap;gap:.6rem;align-items:end;margin-top:1rem}
.filters .field{flex:1 1 9rem}
.filters input,.filters select{height:2.9rem}
table,.empty{width:100%;margin-top:1rem;background:var(--card);border:1px solid var(--line);border-radius:.6rem;border-spacing:0}
.empty{padding:1rem;color:var(--muted)}
th,td{padding:.6rem .9rem;text-align:left;vertical-align:top}
th{font-size:.85rem;color:var(--muted);white-space:nowrap}
td{border-top:1px solid var(--line)}
@media (min-width:44rem){td .badge{white-space:nowrap}}
.whole{white-space:nowrap}
.tick{display:flex;gap:.6rem;font-weight:600}
.tick input{flex:none;width:1.5rem;height:1.5rem;margin:0;accent-color:var(--accent)}
.tick~details summary{font-weight:400;font-size:.9rem}
.tick~.callout{margin-block:.4rem}
dl.changes>div{display:block}
.if-ticked,main:has(.tick input:checked) .pager{display:none}
main:has(.tick input:checked) .if-ticked{display:block}
.pair{display:grid;grid-template-columns:repeat(2,minmax(0,1fr));gap:1rem}
dl.pair>div{display:block;padding:0}
.pager{display:flex;justify-content:space-between;align-items:center;gap:1rem;margin-top:.75rem}
.pager a{padding:.5rem 0;white-space:nowrap}
.unseen{position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%);white-space:nowrap}
@media (max-width:44rem){thead{display:none}table,tbody,tr{display:block}tr{padding:.6rem 0}tr+tr{border-top:1px solid var(--line)}
td{display:grid;grid-template-columns:5.5rem minmax(0,1fr);gap:.5rem;border:0;padding:.15rem .9rem}td::before{content:attr(data-label);color:var(--muted);font-size:.85rem;line-height:1.8}
td:has(.tick){display:block}td:has(.tick)::before{content:none}time{white-space:normal}}
@media (max-width:30rem){dl>div{grid-template-columns:minmax(0,4fr) minmax(0,5fr)}dl>div:has(>dd>.long,>dd>.full,>dd>.pair){display:block}}
`;
