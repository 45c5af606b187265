/** The page at {@code /hsmrpl} and its JSON, on the ResourceManager's own web server. */
package hsmrpl.web;
