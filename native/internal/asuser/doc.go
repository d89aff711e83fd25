// Package asuser lets tests that run as root repeat themselves as an ordinary user, since a guard can hold for one
// and not the other.
package asuser
